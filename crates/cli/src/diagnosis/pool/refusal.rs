//! What the message of a failed runner means.

/// A part of the message; then the config's field, the cause and the fix. The first that matches holds.
const KNOWN: [(&str, [&str; 3]); 10] = [
    (
        "violates PodSecurity",
        [
            "pod_security",
            "its namespace's Pod Security level refuses its pod",
            "set `pod_security` to that level and correct what the compiler then says, or use another namespace",
        ],
    ),
    (
        "exceeded quota",
        [
            "runners",
            "its namespace's quota is used up",
            "raise the quota, or lower the maximum or the requests",
        ],
    ),
    (
        "failed quota",
        [
            "cpu",
            "its namespace's quota demands a request or a limit that a container lacks",
            "give each container what the message names, or the namespace a LimitRange with defaults",
        ],
    ),
    (
        "usage per ",
        [
            "cpu",
            "it is outside its namespace's LimitRange",
            "change the pool's size, or the LimitRange",
        ],
    ),
    (
        "error looking up service account",
        [
            "service_account",
            "its service account does not exist",
            "create it, or correct the name",
        ],
    ),
    (
        "no PriorityClass with name",
        [
            "priority_class",
            "its PriorityClass does not exist",
            "create it, or correct the name",
        ],
    ),
    (
        "RuntimeClass",
        [
            "runtime_class",
            "its RuntimeClass does not exist, or does not suit it",
            "create it, or correct the name",
        ],
    ),
    (
        "admission webhook",
        [
            "security_context",
            "a policy of the cluster refuses its pod",
            "change what the policy names, or exempt the pool from it",
        ],
    ),
    (
        "ValidatingAdmissionPolicy",
        [
            "security_context",
            "a policy of the cluster refuses its pod",
            "change what the policy names, or exempt the pool from it",
        ],
    ),
    (
        "failed to start more than",
        [
            "image",
            "its pod kept ending as it started",
            "read the log of the next pod, and correct the image or its `command`",
        ],
    ),
];

/// The field, the cause and the fix.
pub fn explain(message: &str) -> (&'static str, &'static str, &'static str) {
    let known = KNOWN.iter().find(|(part, _)| message.contains(part));
    let other = [
        "patch",
        "the API server refuses its pod",
        "correct what the message names",
    ];
    known.map_or(other, |(_, known)| *known).into()
}
