//! The identity that a pool's jobs have in a cloud.

use crate::{Checked, invalid};

either! {
    /// Who jobs are to a cloud.
    Identity {
        Aws(AwsIdentity),
        Gcp(GcpIdentity),
        Azure(AzureIdentity),
    }
}

kind! {
    /// An IAM role for jobs on EKS, through IAM roles for service accounts.
    block AwsIdentity = aws_identity {
        /// The role, whose trust policy must name the jobs' service account.
        role_arn: RoleArn [required],
    }
}

kind! {
    /// A Google service account for jobs on GKE, through Workload Identity.
    block GcpIdentity = gcp_identity {
        /// Its address. It must let the jobs' service account act as it.
        service_account: GoogleAccount [required],
    }
}

kind! {
    /// A managed identity or an application for jobs on AKS, through Workload ID.
    block AzureIdentity = azure_identity {
        /// Its client id. It needs a federated credential for the jobs' service account.
        client_id: Guid [required],
        /// Its tenant. Default: the cluster's.
        tenant_id: Guid,
    }
}

text! {
    /// The ARN of an IAM role, such as `"arn:aws:iam::111122223333:role/ci"`.
    RoleArn => role_arn;
    /// The address of a Google service account, such as `"ci@acme.iam.gserviceaccount.com"`.
    GoogleAccount => |text| {
        let is_address = text.split_once('@').is_some_and(|(name, domain)| {
            is_word(name) && is_word(domain) && domain.ends_with(".gserviceaccount.com")
        });
        like(is_address, text, "a Google service account", "ci@acme.iam.gserviceaccount.com")
    };
    /// An id in Microsoft Entra, such as `"00000000-0000-0000-0000-000000000000"`.
    Guid => |text| {
        let is_guid = text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
            && text.chars().all(|c| c == '-' || c.is_ascii_hexdigit());
        like(is_guid, text, "a GUID", "00000000-0000-0000-0000-000000000000")
    };
}

fn role_arn(text: &str) -> Checked {
    let is_arn = match Vec::from_iter(text.split(':'))[..] {
        ["arn", partition, "iam", "", account, role] => {
            partition.starts_with("aws")
                && account.len() == 12
                && account.bytes().all(|byte| byte.is_ascii_digit())
                && role.strip_prefix("role/").is_some_and(is_word)
        }
        _ => false,
    };
    let example = "arn:aws:iam::111122223333:role/ci";
    like(is_arn, text, "the ARN of an IAM role", example)
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic())
}

fn like(is_valid: bool, text: &str, what: &str, example: &str) -> Checked {
    if is_valid {
        return Ok(());
    }
    invalid(
        format!("{text:?} is not {what}, so jobs could not sign in"),
        format!("write it like {example:?}"),
    )
}
