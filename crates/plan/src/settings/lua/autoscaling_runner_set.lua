local os = require("os")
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
elseif running > 0 or pending + failed == 0 then
  return { status = "Healthy", message = counts }
elseif failed > 0 then
  local what = pending == 0 and "Every runner has failed: " or "Runners have failed, and none runs: "
  return { status = "Degraded", message = what .. counts }
end

-- ARC copies the counts only when their total changes, so these runners may by now be running,
-- or have failed. A sync may be waiting, so this must not stay Progressing for ever.
local counted = ""
for _, manager in ipairs((obj.metadata or {}).managedFields or {}) do
  if manager.subresource == "status" and (manager.time or "") > counted then
    counted = manager.time or ""
  end
end
-- Any job raises the total above the minimum, and so has the runners counted again.
local has_jobs = pending > ((obj.spec or {}).minRunners or 0)
local minutes = has_jobs and 360 or 3
if counted == "" or counted >= os.date("!%Y-%m-%dT%H:%M:%SZ", os.time() - minutes * 60) then
  return { status = "Progressing", message = "No runner has been seen running: " .. counts }
elseif has_jobs then
  return { status = "Degraded", message = "No job has ended in six hours: " .. counts }
end
return { status = "Healthy", message = "Not counted since its idle runners were started: " .. counts }
