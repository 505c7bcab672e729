{{- with .Values.networkPolicy }}
{{- if .enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "longthread.name" $ }}
  labels: {{- include "longthread.labels" $ | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "longthread.selector" $ | nindent 6 }}
  policyTypes: [Ingress{{ if .egress }}, Egress{{ end }}]
  {{- with .from }}
  ingress:
    - ports: [{port: http}]
      from: {{- toYaml . | nindent 8 }}
  {{- end }}
  {{- with .egress }}
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- end }}
