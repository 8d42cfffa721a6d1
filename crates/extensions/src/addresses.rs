//! Telling the public internet from this machine and its networks.

use std::net::{IpAddr, Ipv4Addr};

pub fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => {
            let is_reserved =
                matches!(address.octets(), [0 | 224.., ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]);
            !(is_reserved
                || address.is_private()
                || address.is_loopback()
                || address.is_link_local()
                || address.is_documentation())
        }
        IpAddr::V6(address) => {
            let inner = |high: u16, low: u16| is_public(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into());
            match address.segments() {
                // NAT64 and 6to4 carry an IPv4 address.
                [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => inner(high, low),
                [0x2001, 0..0x200 | 0xdb8, ..] => false,
                [first, ..] => first >> 13 == 1,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_spelling_of_a_private_address_is_public() {
        let is_public = |text: &&str| super::is_public(text.parse().unwrap());
        let private = "127.9.9.9 10.0.0.1 172.31.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 255.255.255.255 \
            :: ::1 fd00::1 fe80::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:7f00:1:: 2001::1";
        assert_eq!(private.split(' ').find(is_public), None);
        assert_eq!(
            "1.1.1.1 172.32.0.1 100.128.0.1 2606:4700::1 64:ff9b::101:101".split(' ').find(|text| !is_public(text)),
            None
        );
    }
}
