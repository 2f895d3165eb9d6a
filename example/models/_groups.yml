groups:
  - name: platform
    owner:
      name: Data Platform
      email: data-platform@example.com
  - name: finance
    owner:
      name: Finance Analytics
      email: finance-analytics@example.com
