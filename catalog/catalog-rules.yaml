links:
  - text: Logs
    url: https://logs.example.com/?environment={environment}&namespace={namespace}&workload={workload}
