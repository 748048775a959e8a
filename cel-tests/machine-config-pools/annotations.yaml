apiVersion: fieldfence/v1
cases:
- name: a compute pool needs no annotation
  id: POOLS-101
  object: objects/worker.yaml
  expect: allow
- name: a compute pool opts out of blocking upgrades
  id: POOLS-102
  oldObject: objects/worker.yaml
  patch: {metadata: {annotations: {machineconfiguration.openshift.io/update-effect: optional}}}
  expect: allow
- name: a compute pool opts in
  id: POOLS-103
  oldObject: objects/worker.yaml
  patch: {metadata: {annotations: {machineconfiguration.openshift.io/update-effect: required}}}
  expect: allow
- name: the effect is required or optional
  id: POOLS-104
  oldObject: objects/worker.yaml
  patch: {metadata: {annotations: {machineconfiguration.openshift.io/update-effect: never}}}
  expect: deny
  message: update-effect
- name: the master pool is created as required
  id: POOLS-105
  object: objects/master.yaml
  expect: allow
- name: the master pool cannot be created without the annotation
  id: POOLS-106
  object: objects/unannotated-master.yaml
  expect: deny
  message: must wait for the control plane
- name: the master pool cannot opt out
  id: POOLS-107
  oldObject: objects/master.yaml
  patch: {metadata: {annotations: {machineconfiguration.openshift.io/update-effect: optional}}}
  expect: deny
  message: must wait for the control plane
- name: the master pool cannot lose its annotations
  id: POOLS-108
  oldObject: objects/master.yaml
  patch: {metadata: {annotations: null}}
  expect: deny
  message: must wait for the control plane
- name: a master pool from before the rule can still be paused
  id: POOLS-109
  oldObject: objects/unannotated-master.yaml
  patch: {spec: {paused: true}}
  expect: allow
- name: the older annotation for opting out still works
  id: POOLS-110
  oldObject: objects/worker.yaml
  patch: {metadata: {annotations: {machineconfiguration.openshift.io/optional-for-upgrade: ""}}}
  expect: allow
- name: the older annotations exclude each other
  id: POOLS-111
  oldObject: objects/legacy.yaml
  patch: {metadata: {annotations: {machineconfiguration.openshift.io/optional-for-upgrade: ""}}}
  expect: deny
  message: optional-for-upgrade
- name: one older annotation can replace the other
  id: POOLS-112
  oldObject: objects/legacy.yaml
  patch: {metadata: {annotations: {machineconfiguration.openshift.io/required-for-upgrade: null, machineconfiguration.openshift.io/optional-for-upgrade: ""}}}
  expect: allow
- name: setting the deprecated annotation warns
  id: POOLS-113
  oldObject: objects/worker.yaml
  patch: {metadata: {annotations: {machineconfiguration.openshift.io/required-for-upgrade: ""}}}
  expect: warn
  message: It is deprecated.
- name: so does creating a pool with it
  id: POOLS-114
  object: objects/legacy.yaml
  expect: warn
  message: It is deprecated.
- name: other edits of such a pool do not
  id: POOLS-115
  oldObject: objects/legacy.yaml
  patch: {spec: {paused: true}}
  expect: allow
