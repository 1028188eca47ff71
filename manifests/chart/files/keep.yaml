# Annotations that exempt an object from `helm uninstall`, and from pruning by Argo CD or Flux.
helm.sh/resource-policy: keep
argocd.argoproj.io/sync-options: Prune=false,Delete=false
kustomize.toolkit.fluxcd.io/prune: disabled
