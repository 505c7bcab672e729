{{- with .Values.ingress }}
{{- if .enabled }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ include "longthread.name" $ }}
  labels: {{- include "longthread.labels" $ | nindent 4 }}
  {{- with .annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls:
    - hosts: [{{ quote .host }}]
      secretName: {{ quote .tlsSecret }}
  {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          - path: /slack/events
            pathType: Exact
            backend:
              service:
                name: {{ include "longthread.name" $ }}{{ if eq $.Values.mode "large" }}-slack{{ end }}
                port: {name: http}
{{- end }}
{{- end }}
