{{- range include "longthread.workloads" . | fromYamlArray }}
{{- if and .volume (not $.Values.persistence.existingClaim) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "longthread.name" $ }} # the same in both modes, so the Matrix keys survive a move
  labels: {{- include "longthread.labels" $ | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [{{ $.Values.persistence.accessMode }}]
  {{- with $.Values.persistence.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ quote $.Values.persistence.size }}
{{- end }}
{{- end }}
