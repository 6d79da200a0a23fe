-- `obj` is the live object. Any of its fields may be missing, `status` too.
local phase = (obj.status or {}).phase

if phase == "Ready" then
  return { status = "Healthy" }
end
if phase == "Failed" then
  return { status = "Degraded", message = "It has failed" }
end
return { status = "Progressing", message = "Waiting for it to be Ready" }
