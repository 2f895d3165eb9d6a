macros:
  - name: dollars
    description: Cents as dollars.
    arguments: [{name: cents, type: string, description: A column of **cents**.}]
  - name: internal
    docs: {show: false}
