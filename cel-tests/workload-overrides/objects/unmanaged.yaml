apiVersion: apps/v1
kind: Deployment
metadata: {name: shop, namespace: default}
spec:
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
    spec:
      containers: [{name: shop, image: "example.com/shop:2.0"}]
