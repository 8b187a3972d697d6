namespace: prod
resources:
- ../base
labels:
- includeSelectors: true
  pairs:
    env: prod
patches:
- path: shop.yaml
