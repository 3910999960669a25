services/desk: ["tunnel:3", sidecar, paused at 4 replicas, none when idle]
