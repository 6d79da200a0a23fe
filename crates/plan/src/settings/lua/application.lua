-- A sync wave ends only on Healthy or Degraded, and until it ends the root takes no new commit.
-- So nothing here may stay Progressing for ever.
local os = require("os")
---@type ApplicationStatus
local status = obj.status or {}
local metadata = obj.metadata or {}
local operation = status.operationState or {}
local sync = (status.sync or {}).status or "Unknown"
local health = (status.health or {}).status or "Unknown"
local message = sync .. " and " .. health

---@param time string?
---@param seconds integer
---@return boolean
local function older(time, seconds)
  return time ~= nil and time < os.date("!%Y-%m-%dT%H:%M:%SZ", os.time() - seconds)
end

---@param reason string
---@return Health
local function degraded(reason)
  return { status = "Degraded", message = message .. "; " .. reason }
end

if (metadata.annotations or {})["argocd.argoproj.io/ignore-healthcheck"] == "true" then
  return { status = "Healthy", message = message .. "; no sync waits for it" }
end
if health == "Degraded" then
  return { status = "Degraded", message = message }
end
-- A half-synced Application reports Healthy, which would open the next sync wave early.
local is_well = health == "Healthy" or health == "Suspended"
if sync == "Synced" and is_well then
  return { status = "Healthy", message = message }
end

local errors = { ComparisonError = true, InvalidSpecError = true, SyncError = true, UnknownError = true }
for _, condition in ipairs(status.conditions or {}) do
  if errors[condition.type or ""] then
    return degraded("it has the condition " .. condition.type)
  end
end
local is_running = operation.phase == "Running" or operation.phase == "Terminating"
if is_running and (operation.retryCount or 0) > 0 then
  return degraded("its sync has failed, and is being retried")
end
if is_running and older(operation.startedAt, 600) then
  return degraded("its sync has run for over ten minutes")
end
-- A sync that has been asked for has no state yet.
if is_running or obj.operation then
  return { status = "Progressing", message = message }
end
local last_sync = operation.finishedAt or metadata.creationTimestamp
if sync == "OutOfSync" and older(last_sync, 60) then
  return degraded("no sync is under way")
end
if older(not is_well and (status.health or {}).lastTransitionTime or last_sync, 600) then
  return degraded("it has not become ready in ten minutes")
end
return { status = "Progressing", message = message }
