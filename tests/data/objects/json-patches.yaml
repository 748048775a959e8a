# JSON patches of the Deployment in patches.yaml, where the server is laxer or stricter than one might think.
[{op: replace, path: /spec/paused, value: true}]
---
[{op: replace, path: /metadata/labels/absent, value: x}]
---
[{op: replace, path: /metadata/annotations/absent, value: x}]
---
[{op: add, path: /metadata/annotations/absent, value: x}]
---
[{op: remove, path: /metadata/labels/absent}]
---
[{op: add, path: /metadata/labels/example.com~1a, value: x}]
---
[{op: test, path: /spec/paused, value: null}, {op: remove, path: /metadata/labels/a}]
---
[{op: test, path: /spec/absent/deeper, value: null}]
---
[{op: test, path: /spec/replicas, value: 1}, {op: replace, path: /spec/replicas, value: null}]
---
[{op: test, path: /spec/replicas, value: 2}]
---
[{op: remove, path: /metadata/finalizers/-1}]
---
[{op: add, path: /metadata/finalizers/-1, value: example.com/x}]
---
[{op: add, path: /metadata/finalizers/-2, value: example.com/x}]
---
[{op: replace, path: /metadata/finalizers/-1, value: example.com/x}]
---
[{op: replace, path: /spec/template/spec/containers/-1/image, value: x}]
---
[{op: add, path: /metadata/finalizers/5, value: example.com/x}]
---
[{op: add, path: /metadata/finalizers/6, value: example.com/x}]
---
[{op: replace, path: /metadata/finalizers/5, value: example.com/x}]
---
[{op: remove, path: /metadata/finalizers/-}]
---
[{op: add, path: /spec/template/spec/initContainers/-, value: {name: a, image: a}}]
---
[{op: move, from: /metadata/finalizers/0, path: /metadata/finalizers/2}]
---
[{op: copy, from: /metadata/labels, path: /metadata/annotations}]
---
[{op: move, from: /metadata/labels/absent, path: /metadata/labels/z}]
---
[{op: rename, path: /spec}]
---
[]
