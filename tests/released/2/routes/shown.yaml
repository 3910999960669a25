routes: ["priority 70 at secure", "the middleware login", "order 15", "status 410"]
