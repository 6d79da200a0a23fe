//! What a pool's jobs can reach.

use std::net::IpAddr;

use crate::{Checked, List, Name, invalid};

kind! {
    /// Lets a pool's pods reach DNS and public IPv4 addresses, and lets nothing reach them. That keeps
    /// jobs from the cluster, from private networks and from the cloud's metadata address.
    block NetworkPolicy = network_policy {
        /// Further addresses that jobs may reach: `["10.20.0.0/24"]`.
        allow: List<Cidr>,
        /// Namespaces whose pods jobs may reach.
        allow_namespaces: List<Name>,
        /// Public IPv4 ranges to keep jobs from too, such as those of a cluster that uses some.
        deny: List<Ipv4Cidr>,
    }
}

text! {
    /// A range of addresses, such as `"10.20.0.0/24"`.
    Cidr => |text| range(text).map(drop);
    /// A part of the IPv4 addresses, such as `"203.0.113.0/24"`.
    Ipv4Cidr => ipv4_range;
}

fn range(text: &str) -> Result<(IpAddr, u32), crate::Invalid> {
    let (address, length) = text.split_once('/').unwrap_or((text, ""));
    let Ok(address) = address.parse::<IpAddr>() else {
        return invalid(
            format!("{text:?} is not a range of addresses, and a NetworkPolicy knows no names"),
            r#"write it like "10.20.0.0/24""#,
        );
    };
    let (bits, width) = match address {
        IpAddr::V4(address) => (u128::from(address.to_bits()), 32),
        IpAddr::V6(address) => (address.to_bits(), 128),
    };
    let is_plain = |number: &u32| *number <= width && number.to_string() == length;
    match length.parse().ok().filter(is_plain) {
        Some(length) if bits.trailing_zeros() >= width - length => Ok((address, length)),
        _ => invalid(
            format!(
                "{text:?} is not the start and the length of a range, so the API server may refuse it"
            ),
            format!("for this one address, write \"{address}/{width}\""),
        ),
    }
}

fn ipv4_range(text: &str) -> Checked {
    match range(text)? {
        (IpAddr::V4(_), 1..) => Ok(()),
        _ => invalid(
            format!(
                "{text:?} is not a part of the IPv4 addresses, so the API server would refuse it"
            ),
            "remove it: jobs reach no IPv6 address unless `allow` names it, and runners need GitHub",
        ),
    }
}
