# Azure Service Operator keeps the settings that steer it, and not Azure, under spec.operatorSpec.
# The paths are those of the storage version, and hold through every other.
apiVersion: fieldfence/v1
name: role-assignments
crds: [crds/roleassignments.yaml]
principals:
  operator: {serviceAccounts: [azureserviceoperator-system/azureserviceoperator-default]}
rules:
- name: naming
  resource: roleassignments.authorization.azure.com
  fields:
    spec.operatorSpec.namingConvention:
      owner: nobody
      setOnCreate: anyone
      values: [stable, random]
      because: It decides how spec.azureName is made. To change it, create a new RoleAssignment.
    spec.azureName:
      owner: operator
      setOnCreate: anyone
      because: A new name would leave the old assignment behind in Azure.
