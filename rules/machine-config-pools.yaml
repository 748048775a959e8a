# An annotation says whether a cluster upgrade waits for a pool. Compute pools may opt out.
apiVersion: fieldfence/v1
name: machine-config-pools
crds: [crds/machineconfigpools.yaml]
rules:
- name: update-effect
  resource: machineconfigpools.machineconfiguration.openshift.io
  fields:
    metadata.annotations["machineconfiguration.openshift.io/update-effect"]:
      values: [required, optional]
  exclusive:
  - - metadata.annotations["machineconfiguration.openshift.io/required-for-upgrade"]
    - metadata.annotations["machineconfiguration.openshift.io/optional-for-upgrade"]
  because: An upgrade either waits for a pool or does not.
- name: control-plane
  resource: machineconfigpools.machineconfiguration.openshift.io
  match: {names: [master]}
  fields:
    metadata.annotations["machineconfiguration.openshift.io/update-effect"]:
      required: true
      values: [required]
  because: An upgrade must wait for the control plane.
- name: deprecation
  resource: machineconfigpools.machineconfiguration.openshift.io
  mode: warn
  fields:
    metadata.annotations["machineconfiguration.openshift.io/required-for-upgrade"]:
      values: []
  because: It is deprecated. Set machineconfiguration.openshift.io/update-effect to required instead.
