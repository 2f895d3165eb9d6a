snapshots:
  - name: shops_history
    relation: ref('tea_shops')
    config: {strategy: check, unique_key: shop_id, check_cols: [shop_name]}
