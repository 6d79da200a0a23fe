//! Where pods run, and the nodes and storage that a cluster has for them.

use crate::{
    Bytes, Checked, Count, LabelKey, LabelValue, List, Map, ObjectName, Quantity, Text, invalid,
};

/// Node labels.
pub type NodeLabels = Map<LabelKey, LabelValue>;

text! {
    /// A taint, as `kubectl taint` writes it: `"key=value:NoSchedule"` or `"key:NoSchedule"`.
    Taint => |text| match Toleration::parts(text) {
        (key, _, Some(_)) if key != "*" => toleration(text),
        _ => invalid(
            format!("{text:?} is not a taint: it needs a key and an effect"),
            r#"write it like "dedicated=ci:NoSchedule""#,
        ),
    };
    /// The taints to tolerate: `"key=value:NoSchedule"`. Without `=value` it matches any value,
    /// without `:Effect` any effect, and the key `*` matches any key.
    Toleration => toleration;
    /// An amount of money, such as `"0.81"`, in one currency throughout the fleet.
    Price => |text| match Price::parse(text) {
        Some(_) => Ok(()),
        None => invalid(
            format!("{text:?} is not a price"),
            r#"write a number with a decimal point and no currency, like "0.81""#,
        ),
    };
}

impl Price {
    /// The amount that `text` stands for.
    pub fn parse(text: &str) -> Option<f64> {
        let amount: f64 = text.parse().ok()?;
        (amount.is_finite() && amount.is_sign_positive()).then_some(amount)
    }
}

impl Toleration {
    /// The key, the value and the effect of a toleration or a taint.
    pub fn parts(text: &str) -> (&str, Option<&str>, Option<&str>) {
        let (pair, effect) = text
            .split_once(':')
            .map_or((text, None), |(pair, effect)| (pair, Some(effect)));
        let (key, value) = pair
            .split_once('=')
            .map_or((pair, None), |(key, value)| (key, Some(value)));
        (key, value, effect)
    }
}

fn toleration(text: &str) -> Checked {
    let (key, value, effect) = Toleration::parts(text);
    if key != "*" || value.is_some() {
        LabelKey::CHECK(key)?;
    }
    LabelValue::CHECK(value.unwrap_or_default())?;
    match effect {
        None | Some("NoSchedule" | "PreferNoSchedule" | "NoExecute") => Ok(()),
        Some(effect) => invalid(
            format!("{effect:?} is not an effect of a taint, so Kubernetes would refuse the pod"),
            "use `NoSchedule`, `PreferNoSchedule` or `NoExecute`",
        ),
    }
}

kind! {
    /// Node affinity. Each entry is a label and its values: `[("kubernetes.io/arch", ["arm64", "amd64"])]`.
    block Affinity = affinity {
        /// The node must have one of the values of each label.
        require: Map<LabelKey, List<LabelValue>>,
        /// The node must have none of these values.
        exclude: Map<LabelKey, List<LabelValue>>,
        /// Nodes with one of these values are tried first.
        prefer: Map<LabelKey, List<LabelValue>>,
    }
}

kind! {
    /// One shape of node in a cluster. Once a cluster lists its shapes, each pool must fit one.
    /// Nothing is deployed from it, unless it has `karpenter`.
    block Node = node {
        /// Its name in messages, such as the node pool's.
        name: Text [required],
        /// The CPU that is left for runners on one node, after the system's and DaemonSets' share.
        cpu: Quantity [required],
        /// The memory that is left for runners on one node.
        memory: Bytes [required],
        /// The disk space that is left for runners. If it is not given, it is not checked.
        ephemeral_storage: Bytes,
        /// Its `nvidia.com/gpu` devices.
        gpus: Count,
        /// Other devices, such as `("amd.com/gpu", "4")`.
        extended_resources: Map<LabelKey, Quantity>,
        /// Its labels. One under `kubernetes.io` that no shape lists is assumed to match.
        labels: NodeLabels,
        /// Its taints.
        taints: List<Taint>,
        /// The most nodes of this shape that the cluster scales to. Default: no limit.
        max_count: Count,
        /// Whether it is spot capacity, which the cloud can take back at any time.
        spot: bool,
        /// What one node costs for an hour, such as `"0.81"`. `size` then gives money.
        hourly_price: Price,
        /// Deploys a NodePool of its name, with its labels, taints, capacity type and `max_count`.
        karpenter: Karpenter,
    }
}

kind! {
    /// How Karpenter makes the nodes of one shape. It removes a node only once that is empty.
    block Karpenter = karpenter {
        /// The node class, which must exist.
        node_class: ObjectName [required],
        /// The kind of that class. Default: `NodeClass::Ec2`.
        node_class_kind: NodeClass,
        /// The instance types, each at least as large as the shape: `["m7i.4xlarge", "m6i.4xlarge"]`.
        instance_types: List<LabelValue> [required],
    }
}

choice! {
    /// The kind of a node class.
    NodeClass {
        /// The `EC2NodeClass` of Karpenter on AWS.
        Ec2 = "karpenter.k8s.aws/EC2NodeClass",
        /// The `NodeClass` of EKS Auto Mode.
        EksAuto = "eks.amazonaws.com/NodeClass",
        /// The `AKSNodeClass` of Karpenter on Azure.
        Aks = "karpenter.azure.com/AKSNodeClass",
    }
}

choice! {
    /// An operating system.
    Os {
        /// Linux.
        Linux = "linux",
        /// Windows, for which GitHub publishes no runner image, and whose jobs cannot use containers.
        Windows = "windows",
    }
}

kind! {
    /// A StorageClass of a cluster. Once a cluster lists its classes, each claim must name one.
    /// Nothing is deployed from it.
    block StorageClass = storage_class {
        /// Its name.
        name: ObjectName [required],
        /// Whether claims that name no class get this one.
        is_default: bool,
        /// The largest volume that it provides.
        max_size: Bytes,
        /// Whether its `reclaimPolicy` is `Retain`.
        retain: bool,
    }
}
