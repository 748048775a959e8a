# A Deployment, then strategic merge patches of it. The server refuses the last few.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: patched
  labels: {a: "1", b: "2"}
  finalizers: [example.com/a, example.com/b, example.com/c, example.com/d, example.com/e]
spec:
  selector: {matchLabels: {app: x}}
  template:
    metadata: {labels: {app: x}}
    spec:
      tolerations: [{key: a, operator: Exists}]
      volumes: [{name: one, emptyDir: {}}, {name: two, configMap: {name: two}}]
      containers:
      - name: app
        image: app:1
        args: [a, b]
        env: [{name: a, value: "1"}, {name: b}, {name: c}, {name: d}, {name: e}]
        ports: [{containerPort: 80}, {containerPort: 53}, {containerPort: 53, protocol: UDP}]
      - name: twice
        image: twice:1
        env: [{name: a, value: "1"}, {name: b}, {name: a, value: "2"}]
---
metadata: {labels: {a: null, c: "3"}, annotations: {gone: null, new: x}}
---
metadata: {labels: {$patch: replace, z: "1"}}
---
metadata: {labels: {$patch: delete}}
---
metadata: {annotations: {$patch: replace, z: "1"}}
---
metadata: {finalizers: null}
---
spec: {strategy: {$retainKeys: [type], type: Recreate}}
---
spec: {strategy: {type: Recreate, rollingUpdate: null}, replicas: null}
---
spec: {template: {spec: {tolerations: [{key: b, operator: Exists}]}}}
---
spec: {template: {spec: {volumes: [{name: one, $retainKeys: [name, secret], secret: {secretName: s}}]}}}
---
spec: {template: {spec: {volumes: [{$patch: replace}, {name: only}]}}}
---
spec: {template: {spec: {volumes: []}}}
---
spec: {template: {spec: {initContainers: [{name: first, image: i, args: null}, {name: x, $patch: delete}]}}}
---
spec: {template: {spec: {containers: [{name: sidecar, image: s, args: null}]}}}
---
spec: {template: {spec: {containers: [{name: twice, $patch: delete}]}}}
---
spec: {template: {spec: {containers: [{name: app, args: [c], resources: {limits: {cpu: 0.5}}}]}}}
---
spec: {template: {spec: {containers: [{name: app, $deleteFromPrimitiveList/args: [a]}]}}}
---
spec: {template: {spec: {containers: [{name: app, ports: [{containerPort: 53, name: dns}]}]}}}
---
spec: {template: {spec: {containers: [{name: app, ports: [{containerPort: 53, $patch: delete}]}]}}}
---
spec: {template: {spec: {containers: [{name: twice, env: [{name: a, value: "3"}]}]}}}
---
spec: {template: {spec: {containers: [{name: twice, env: [{name: c}]}]}}}
---
spec: {template: {spec: {containers: [{name: app, env: [{name: x, value: "1"}, {name: x, value: "2"}]}]}}}
---
spec: {template: {spec: {$setElementOrder/containers: [{name: twice}, {name: app}]}}}
---
spec: {template: {spec: {containers: [{image: nameless}]}}}
---
spec: {template: {spec: {containers: [{name: app, imag: misspelt}]}}}
---
spec: {template: {spec: {containers: [{name: app, $patch: merge}]}}}
---
spec: {template: {spec: {$setElementOrder/containers: [{name: twice}], containers: [{name: app}]}}}
---
spec: {strategy: {$retainKeys: [rollingUpdate], type: Recreate}}
---
spec: {replicas: "2"}
