apiVersion: example.com/v1
kind: Gizmo
metadata: {name: a, namespace: shop, finalizers: [example.com/drain]}
spec: {image: "app:1", zone: east, serial: s-1, tier: silver, disk: small}
