-- Argo CD's own verdicts, and a deadline like a Deployment's: a sync that waits for a StatefulSet or
-- a DaemonSet would otherwise never end, nor take a new commit.
local os = require("os")
---@type RolloutStatus
local status = obj.status or {}
local metadata, spec = obj.metadata or {}, obj.spec or {}
local strategy = spec.updateStrategy or {}
local on_delete = strategy.type == "OnDelete"

local wanted, ready, updated, is_done
if obj.kind == "DaemonSet" then
  wanted, ready = status.desiredNumberScheduled or 0, status.numberAvailable or 0
  updated = status.updatedNumberScheduled or 0
  is_done = on_delete or (ready >= wanted and updated >= wanted)
else
  wanted, ready, updated = spec.replicas or 1, status.readyReplicas or 0, status.updatedReplicas or 0
  local is_updated = on_delete or status.updateRevision == status.currentRevision
  if strategy.rollingUpdate then
    is_updated = updated >= wanted - (strategy.rollingUpdate.partition or wanted)
  end
  is_done = ready >= wanted and is_updated
end

local message = ready .. " of " .. wanted .. " pods are ready, and " .. updated .. " updated"
local generation = metadata.generation or 1
if is_done and (status.observedGeneration or 0) >= generation then
  return { status = "Healthy", message = message }
end

-- Any progress changes the status, and so the time of its manager. A first start may wait for more.
local changed = ""
for _, manager in ipairs(metadata.managedFields or {}) do
  if (manager.time or "") > changed then
    changed = manager.time or ""
  end
end
local minutes = generation > 1 and 10 or 60
if changed ~= "" and changed < os.date("!%Y-%m-%dT%H:%M:%SZ", os.time() - minutes * 60) then
  return { status = "Degraded", message = message .. "; no progress in " .. minutes .. " minutes" }
end
return { status = "Progressing", message = message }
