---@type RunnerSetStatus
local status = obj.status or {}
local running = status.runningEphemeralRunners or 0
local pending = status.pendingEphemeralRunners or 0
local failed = status.failedEphemeralRunners or 0
local counts = running .. " running, " .. pending .. " pending, " .. failed .. " failed"
-- From ARC 0.15 the status has a phase and no counts.
if status.phase and not status.currentRunners and running + pending + failed == 0 then
  counts = "no runners reported"
end

-- Before ARC 0.14 there is no phase, and a pool that has always been idle has no status at all.
local phase = status.phase or ""
local annotations = (obj.metadata or {}).annotations or {}
if phase == "" and (status.currentRunners or annotations["runner-scale-set-id"]) then
  phase = "Running"
end

if phase == "Outdated" then
  return { status = "Degraded", message = "The runner image is too old for GitHub: " .. counts }
elseif phase ~= "Running" then
  return { status = "Progressing", message = "Waiting to be registered with GitHub: " .. counts }
elseif failed > 0 and running + pending == 0 then
  return { status = "Degraded", message = "Every runner has failed: " .. counts }
end
return { status = "Healthy", message = counts }
