models:
  - name: payroll
    description: LEAKhiddendescription
    config: {tags: [LEAKhiddentag], meta: {owner: LEAKhiddenowner}}
    columns:
      - {name: home, description: LEAKhiddeninherited}
      - name: LEAKhiddencolumn
        data_tests: [unique]
