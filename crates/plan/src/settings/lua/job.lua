-- Argo CD's own verdicts, and a deadline: a hook whose pod never starts would hold its sync for ever.
local os = require("os")
---@type JobStatus
local status = obj.status or {}

local verdicts = { Failed = "Degraded", Complete = "Healthy", Suspended = "Suspended" }
for _, condition in ipairs(status.conditions or {}) do
  local verdict = verdicts[condition.type or ""]
  if verdict and condition.status == "True" then
    return { status = verdict, message = condition.message }
  end
end

-- Each pod that starts or ends changes the status, and so the time of its manager.
local changed = status.startTime
for _, manager in ipairs((obj.metadata or {}).managedFields or {}) do
  if changed and (manager.time or "") > changed then
    changed = manager.time
  end
end
local deadline = os.date("!%Y-%m-%dT%H:%M:%SZ", os.time() - 600)
if status.ready == 0 and changed and changed < deadline then
  return { status = "Degraded", message = "None of its pods has been ready for ten minutes" }
end
return { status = "Progressing", message = "It has not finished" }
