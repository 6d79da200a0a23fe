---@meta
-- The types of what Argo CD hands to a health check, and of what it wants back.

---@alias HealthStatus "Healthy"|"Suspended"|"Progressing"|"Missing"|"Degraded"|"Unknown"

---@class Health
---@field status HealthStatus
---@field message string?

---@class ApplicationStatus
---@field sync { status: string? }?
---@field health { status: HealthStatus?, message: string?, lastTransitionTime: string? }?
---@field conditions Condition[]?
---@field operationState { phase: string?, retryCount: number?, startedAt: string?, finishedAt: string? }?

---@class Condition
---@field type string?
---@field status string?
---@field message string?

---@class JobStatus
---@field conditions Condition[]?
---@field startTime string?
---@field ready number?

---@class RolloutStatus
---@field observedGeneration number?
---@field readyReplicas number?
---@field updatedReplicas number?
---@field currentRevision string?
---@field updateRevision string?
---@field desiredNumberScheduled number?
---@field updatedNumberScheduled number?
---@field numberAvailable number?

---@class RunnerSetStatus
---@field phase string?
---@field currentRunners number?
---@field currentReplicas number?
---@field pendingEphemeralRunners number?
---@field runningEphemeralRunners number?
---@field failedEphemeralRunners number?

---@class RunnerStatus
---@field phase string?
---@field reason string?
---@field message string?
---@field jobDisplayName string?

---@class CronJobStatus
---@field active table[]?
---@field lastScheduleTime string?
---@field lastSuccessfulTime string?

---@class Metadata
---@field generation number?
---@field creationTimestamp string?
---@field annotations table<string, string>?
---@field managedFields { time: string?, subresource: string? }[]?

---@class Object
---@field kind string?
---@field metadata Metadata?
---@field operation table?
---@field spec table?
---@field status table?

---@type Object
obj = {}
