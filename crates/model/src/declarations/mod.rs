//! The declarations, and the blocks through which they refer to each other.
//!
//! They are one folder because those references run in circles: a cluster has an Argo CD, which
//! signs in with a Secret, which names clusters.

#[macro_use]
pub(crate) mod workload;

pub(crate) mod app;
pub(crate) mod argocd;
pub(crate) mod argocd_cm;
pub(crate) mod auth;
pub(crate) mod cluster;
pub(crate) mod container;
pub(crate) mod controller;
pub(crate) mod environment;
pub(crate) mod health_check;
pub(crate) mod modes;
pub(crate) mod pool;
pub(crate) mod project;
pub(crate) mod repository;
pub(crate) mod secret;
pub(crate) mod services;
pub(crate) mod sign_in;
pub(crate) mod surroundings;
pub(crate) mod target;
pub(crate) mod volume;
pub(crate) mod workflows;
