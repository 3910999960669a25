code_url: https://git.example.com/library/loans-service
