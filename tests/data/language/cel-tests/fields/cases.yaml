apiVersion: fieldfence/v1
cases:
- name: "owned: null is not absent"
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: owned}, spec: {other: a}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: owned}, spec: {other: a, text: null}}
  expect: deny
- name: "owned: empty is not null"
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: owned}, spec: {text: null}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: owned}, spec: {text: ""}}
  expect: deny
- name: "owned: an empty map is not absent"
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: owned}, spec: {other: a}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: owned}, spec: {tags: {}}}
  expect: deny
- name: "owned: an empty list is not null"
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: owned}, spec: {zones: null}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: owned}, spec: {zones: []}}
  expect: deny
- name: "owned: the parent goes with the field"
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: owned}, spec: {text: a}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: owned}}
  expect: deny
- name: "owned: the parent comes without it"
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: owned}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: owned}, spec: {other: a}}
  expect: allow
- name: "owned: null on create"
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: owned}, spec: {text: null}}
  expect: deny
- name: "defaulted: left to the server"
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: defaulted}, spec: {net: {}, ports: [{port: 1}]}}
  expect: allow
- name: "defaulted: spelt out"
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: defaulted}, spec: {tier: basic, net: {mtu: 1500}}}
  expect: allow
- name: "defaulted: another value"
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: defaulted}, spec: {tier: gold}}
  expect: deny
- name: "defaulted: a default comes with its parent"
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: defaulted}, spec: {other: a}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: defaulted}, spec: {net: {cidr: a}, ports: [{port: 1}]}}
  expect: allow
- name: "defaulted: removal resets a chosen value"
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: defaulted}, spec: {tier: gold}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: defaulted}, spec: {other: a}}
  expect: deny
- name: "defaulted: a chosen value goes with its item"
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: defaulted}, spec: {ports: [{port: 1, protocol: UDP}]}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: defaulted}, spec: {ports: []}}
  expect: deny
- name: "set-on-create: by the helper"
  user: hugo
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: set-on-create}, spec: {text: a}}
  expect: allow
- name: "set-on-create: by the owner"
  user: olga
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: set-on-create}, spec: {text: a}}
  expect: allow
- name: "set-on-create: by a stranger"
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: set-on-create}, spec: {text: a}}
  expect: deny
- name: "set-on-create: later"
  user: hugo
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: set-on-create}, spec: {other: a}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: set-on-create}, spec: {text: a}}
  expect: deny
- name: "placeholder: with its defaults"
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: placeholder}, spec: {net: {cidr: none}, ratio: 1}}
  expect: allow
- name: "placeholder: left out"
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: placeholder}, spec: {other: a}}
  expect: allow
- name: "placeholder: with more"
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: placeholder}, spec: {net: {cidr: none, mtu: 9000}}}
  expect: deny
- name: "placeholder: a fraction"
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: placeholder}, spec: {ratio: 1.5}}
  expect: deny
- name: "placeholder: set later"
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: placeholder}, spec: {other: a}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: placeholder}, spec: {ratio: 1}}
  expect: deny
- name: "once: set"
  user: olga
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: once}, spec: {other: a}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: once}, spec: {text: a}}
  expect: allow
- name: "once: set on create"
  user: olga
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: once}, spec: {text: a}}
  expect: allow
- name: "once: set when empty"
  user: olga
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: once}, spec: {text: ""}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: once}, spec: {text: a}}
  expect: deny
- name: "once: removed"
  user: olga
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: once}, spec: {text: a}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: once}}
  expect: deny
- name: "once: a second key"
  user: olga
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: once}, spec: {tags: {id/a: a}}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: once}, spec: {tags: {id/a: a, id/b: b}}}
  expect: allow
- name: "once: the first key again"
  user: olga
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: once}, spec: {tags: {id/a: a}}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: once}, spec: {tags: {id/a: b}}}
  expect: deny
- name: "values: either type"
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: values}, spec: {port: http, ratio: 1, zones: [south]}}
  expect: allow
- name: "values: a number as text"
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: values}, spec: {port: "80"}}
  expect: deny
- name: "values: another member"
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: values}, spec: {zones: [north, east]}}
  expect: deny
- name: "values: the owner too"
  user: olga
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: values}, spec: {ratio: 0.5}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: values}, spec: {ratio: 2}}
  expect: deny
- name: "values: a violation stands"
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: values}, spec: {port: 81}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: values}, spec: {port: 81, other: a}}
  expect: allow
- name: "values: one violation for another"
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: values}, spec: {port: 81}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: values}, spec: {port: 82}}
  expect: deny
- name: "values: a violation is removed"
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: values}, spec: {port: 81}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: values}, spec: {other: a}}
  expect: allow
- name: "values: a violation stands beside a new item"
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: values}, spec: {items: [{name: a, value: bad}]}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: values}, spec: {items: [{name: b, value: a}, {name: a, value: bad}]}}
  expect: allow
- name: "values: a violation spreads"
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: values}, spec: {items: [{name: a, value: bad}]}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: values}, spec: {items: [{name: a, value: bad}, {name: b, value: bad}]}}
  expect: deny
- name: "values: an item with no key"
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: values}, spec: {items: [{value: bad}]}}
  expect: deny
- name: "reserved: taken"
  user: hugo
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: reserved}, spec: {text: a}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: reserved}, spec: {text: silver}}
  expect: allow
- name: "reserved: another's"
  user: hugo
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: reserved}, spec: {text: silver}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: reserved}, spec: {text: gold}}
  expect: deny
- name: "reserved: left"
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: reserved}, spec: {text: gold}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: reserved}, spec: {text: a}}
  expect: allow
- name: "reserved: a boolean"
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: reserved}, spec: {locked: true}}
  expect: deny
- name: "reserved: zero through scale"
  subresource: scale
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: reserved}, spec: {replicas: 2}}
  patch: {spec: {replicas: 0}}
  expect: deny
- name: "reserved: one through scale"
  subresource: scale
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: reserved}, spec: {replicas: 2}}
  patch: {spec: {replicas: 1}}
  expect: allow
- name: "required: with no parent"
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: required}}
  expect: deny
- name: "required: with no items"
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: required}, spec: {net: {cidr: a}}}
  expect: allow
- name: "required: the parent becomes null"
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: required}, spec: {net: {cidr: a}}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: required}, spec: {net: null}}
  expect: deny
- name: "required: still missing"
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: required}, spec: {other: a}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: required}, spec: {other: b}}
  expect: allow
- name: "required: a second item lacks it"
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: required}, spec: {items: [{name: a}]}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: required}, spec: {items: [{name: a}, {name: b}]}}
  expect: deny
- name: "required: an item goes"
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: required}, spec: {items: [{name: a, value: a}]}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: required}, spec: {items: []}}
  expect: allow
- name: "exclusive: one"
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: exclusive}, spec: {tags: {a/1: a}}}
  expect: allow
- name: "exclusive: two"
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: exclusive}, spec: {text: a, other: a}}
  expect: deny
- name: "exclusive: one for another"
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: exclusive}, spec: {text: a}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: exclusive}, spec: {other: a}}
  expect: allow
- name: "exclusive: two stand"
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: exclusive}, spec: {text: a, other: a}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: exclusive}, spec: {text: a, other: a, in: a}}
  expect: allow
- name: "exclusive: a third"
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: exclusive}, spec: {text: a, other: a}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: exclusive}, spec: {text: a, other: a, tags: {a/1: a}}}
  expect: deny
