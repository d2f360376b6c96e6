apiVersion: platform.example.com/v1alpha1
kind: PostgresDatabase
metadata:
  name: orders
  labels:
    example.com/cost-centre: ${centre}
spec:
  region: eu-west-1
  size: small
  deletionProtection: false
  backupRetentionDays: ${retention}
  highAvailability: ${standby}
  network:
    id: vpc-0a
    subnetIds:
      - subnet-0b
      - ${subnet}
