apiVersion: fieldfence/v1
cases:
- name: a computed message is trimmed
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: computed}, data: {text: " hello\n"}}
  expect: deny
  message: |-
    denied request: hello
- name: a blank one falls back
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: computed}, data: {text: " "}}
  expect: deny
  message: |-
    denied request: plain
- name: so does one of two lines
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: computed}, data: {text: "a\nb"}}
  expect: deny
  message: |-
    denied request: plain
- name: 5,120 bytes are kept
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: long}, data: {text: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx, tail: yyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyy}}
  expect: deny
  message: |-
    xxxyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyy
- name: 5,121 are not
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: long}, data: {text: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx, tail: yyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyy}}
  expect: deny
  message: |-
    denied request: plain
- name: an expression is quoted with its line breaks
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: folded}}
  expect: deny
  message: |-
    failed expression: false
      && true
- name: a warning with a line break is lost
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: lost}}
  expect: allow
- name: a long warning is cut
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: cut}, data: {text: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx}}
  expect: warn
  message: |-
    xxx
- name: the first failure decides, a refusal
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: false-first}}
  expect: deny
- name: the first failure decides, an error
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: error-first}}
  expect: error
- name: Ignore hides the error and not the refusal
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: ignoring}}
  expect: deny
- name: an error through a Warn binding
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: warned-error}}
  expect: warn
  message: |-
    expression 'object.nope == 1' resulted in error: no such key: nope
- name: an Audit binding
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: audited}}
  expect: audit
  message: |-
    a < b
- name: errors in conditions are listed, each once
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: conditions}}
  expect: error
  message: |-
    denied request: [expression 'object.a == 1' resulted in error: no such key: a, expression 'object.b == 1' resulted in error: no such key: b]
- name: an audit annotation is no failure
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: annotation}, data: {text: a}}
  expect: allow
- name: its error denies through a Warn binding
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: annotation}}
  expect: error
  message: |-
    denied request: expression 'string(object.data.text)' resulted in error: no such key: data
- name: a message has no authorizer, even through a variable
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: no-authorizer}}
  expect: deny
  message: |-
    denied request: plain
- name: the later of two variables is read
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: twice}}
  expect: deny
  message: |-
    denied request: 2
