services/loans: ["https://git.example.com/library/loans-service", "https://logs.example.com/?app=loans", prod on north, ZONE]
