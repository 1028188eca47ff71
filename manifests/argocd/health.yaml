# Teaches Argo CD the health of labfleet's kinds. Flux needs nothing, as their conditions follow kstatus.
#
#   kubectl --namespace argocd patch configmap argocd-cm --patch-file manifests/argocd/health.yaml
data:
  resource.customizations.health.labfleet.dev_Lab: &health |
    local status = obj.status or {}
    if status.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "Waiting for the controller" }
    end

    local holds, message = {}, {}
    for _, condition in ipairs(status.conditions or {}) do
      holds[condition.type] = condition.status == "True"
      message[condition.type] = condition.message
    end

    if holds.Stalled then return { status = "Degraded", message = message.Stalled } end
    if holds.Reconciling then return { status = "Progressing", message = message.Reconciling } end
    if holds.Ready then return { status = "Healthy", message = message.Ready } end
    if status.phase == "Stopped" then return { status = "Suspended", message = message.Ready } end
    if status.phase == "Failed" or status.verdict then return { status = "Degraded", message = message.Ready } end
    return { status = "Progressing", message = message.Ready }
  resource.customizations.health.labfleet.dev_LabFleet: *health
  resource.customizations.health.labfleet.dev_LabClaim: *health
  resource.customizations.health.labfleet.dev_Playtest: *health
