---@type RunnerSetStatus
local status = obj.status or {}
local running = status.runningEphemeralRunners or 0
local pending = status.pendingEphemeralRunners or 0
local failed = status.failedEphemeralRunners or 0
local counts = running .. " running, " .. pending .. " pending, " .. failed .. " failed"
-- From ARC 0.15 the status has a phase and no counts.
local is_counted = not status.phase or status.currentReplicas or running + pending + failed > 0
if not is_counted then
  counts = "no runners reported"
end

if status.phase == "Outdated" then
  return { status = "Degraded", message = "The runner image is too old for GitHub: " .. counts }
elseif failed > 0 and running + pending == 0 then
  return { status = "Degraded", message = "Every runner has failed: " .. counts }
elseif is_counted and running == 0 and ((obj.spec or {}).replicas or 0) > 0 then
  return { status = "Progressing", message = "Waiting for the first runner: " .. counts }
end
return { status = "Healthy", message = counts }
