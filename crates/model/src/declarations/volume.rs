//! Volumes and mounts.

use super::secret::Secret;
use crate::{Bytes, List, Map, Name, ObjectName, Ref, Text, invalid};

/// Mounts, by the path at which each appears.
pub type Mounts = Map<AbsolutePath, MountValue>;

text! {
    /// A path in a container or on a node, starting with `/`.
    AbsolutePath => |text| match text.starts_with('/') && !text.contains(char::is_control) {
        true => Ok(()),
        false => invalid(
            format!("{text:?} is not an absolute path, so the files would not be where jobs look for them"),
            r#"start it with `/`, like "/home/runner/.cache"; in `mounts` the path comes first, then the volume"#,
        ),
    };
}

either! {
    @define
    /// What a volume holds.
    Volume {
        EmptyDir(EmptyDir),
        HostPath(HostPath),
        Claim(Claim),
        EphemeralClaim(EphemeralClaim),
        ConfigMap(ConfigMap),
        Secret(Ref<Secret>),
    }
}

converts!(Volume:
    EmptyDir => |source| Volume::EmptyDir(source),
    HostPath => |source| Volume::HostPath(source),
    Claim => |source| Volume::Claim(source),
    EphemeralClaim => |source| Volume::EphemeralClaim(source),
    ConfigMap => |source| Volume::ConfigMap(source),
    Secret => |secret| Volume::Secret(Ref::to(&secret)),
);

either! {
    /// A volume's name, or a `mount!` with options.
    MountValue, text: Volume(Name) {
        Mount(Mount),
    }
}

kind! {
    /// A mount with options. Without any, the volume's name is enough.
    block Mount = mount {
        /// The name of one of the pool's `volumes`.
        volume: Name [required],
        /// Forbids writing.
        read_only: bool,
        /// Mounts only this file or folder of the volume.
        sub_path: Text,
    }
}

kind! {
    /// A volume that starts empty and goes with the pod.
    block EmptyDir = empty_dir {
        /// The size at which the pod is evicted.
        size_limit: Bytes,
        /// Keeps it in memory, which counts against the pod's.
        in_memory: bool,
    }
}

kind! {
    /// A folder or file of the node, which every job on that node shares.
    block HostPath = host_path {
        /// Its path on the node.
        path: AbsolutePath [required],
        /// Creates it as a folder if it is missing.
        create: bool,
    }
}

kind! {
    /// A PersistentVolumeClaim in the pool's namespace, which all its runners share.
    block Claim = claim {
        /// The claim's name.
        name: ObjectName [required],
        /// Creates it with this size, as `ReadWriteMany`. Without a size it must exist.
        size: Bytes,
        /// The class to create it with, which must offer `ReadWriteMany`. Default: the cluster's.
        storage_class: ObjectName,
        /// Forbids writing.
        read_only: bool,
    }
}

kind! {
    /// A volume that is provisioned for each runner, and goes with it.
    block EphemeralClaim = ephemeral_claim {
        /// Its size.
        size: Bytes [required],
        /// Its class. Default: the cluster's.
        storage_class: ObjectName,
        /// Default: `[AccessMode::ReadWriteOnce]`.
        access_modes: List<AccessMode>,
    }
}

kind! {
    /// A ConfigMap in the pool's namespace, with a file for each key.
    block ConfigMap = config_map {
        /// The ConfigMap's name.
        name: ObjectName [required],
    }
}

choice! {
    /// Who can mount a claim at once.
    AccessMode {
        /// The pods of one node.
        ReadWriteOnce = "ReadWriteOnce",
        /// Pods on any node.
        ReadWriteMany = "ReadWriteMany",
    }
}
