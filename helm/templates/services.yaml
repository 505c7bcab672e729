{{- range include "longthread.workloads" . | fromYamlArray }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .name }}
  labels: {{- include "longthread.labels" $ | nindent 4 }}
    app.kubernetes.io/component: {{ .component }}
spec:
  selector: {{- include "longthread.selector" $ | nindent 4 }}
    app.kubernetes.io/component: {{ .component }}
  ports:
    - {name: http, port: 8080, targetPort: http}
{{- end }}
