title: City library
repository_url: https://git.example.com/city/library/tree/main
