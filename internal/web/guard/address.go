package guard

import (
	"net/netip"
	"slices"
	"sync"

	"code.dny.dev/ssrf"
)

var public = sync.OnceValue(func() *ssrf.Guardian { return ssrf.New() })

// metadata holds the addresses at which clouds hand a machine its credentials.
var metadata = sync.OnceValue(func() []netip.Prefix {
	var prefixes []netip.Prefix
	for _, prefix := range []string{
		"169.254.169.0/24",      // nearly every cloud
		"169.254.170.0/24",      // AWS containers
		"169.254.0.23/32",       // Tencent
		"169.254.10.10/32",      // Tencent
		"169.254.42.42/32",      // Scaleway
		"100.100.100.200/32",    // Alibaba
		"100.96.0.96/32",        // Volcengine
		"168.63.129.16/32",      // Azure; it lies in public address space
		"192.0.0.192/32",        // Oracle
		"fd00:ec2::/32",         // AWS
		"fd20:ce::254/128",      // Google
		"fd00:42::42/128",       // Scaleway
		"fd00:a9fe:a9fe::1/128", // Akamai
	} {
		prefixes = append(prefixes, netip.MustParsePrefix(prefix))
	}
	return prefixes
})

func checkAddress(host string, address netip.Addr, allowPrivate bool) error {
	address = address.WithZone("").Unmap()
	subject := host + " leads to " + address.String() + ", which"
	if host == address.String() {
		subject = host
	}
	// On a network with only IPv6, the resolver answers for every IPv4 site with an address under this prefix.
	if ssrf.IPv6NAT64Prefix.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	switch {
	case isMetadata(address) || slices.ContainsFunc(embedded(address), isMetadata):
		return &RefusedError{Why: subject + " is a cloud's metadata address"}
	case !address.IsGlobalUnicast() && !address.IsLoopback() && !address.IsLinkLocalUnicast():
		return &RefusedError{Why: subject + " is not the address of one machine"}
	case !allowPrivate && public().SafeAddr(address) != nil:
		return &RefusedError{Why: subject + " is not a public address", Key: "allow_private"}
	}
	return nil
}

func isMetadata(address netip.Addr) bool {
	return slices.ContainsFunc(metadata(), func(prefix netip.Prefix) bool { return prefix.Contains(address) })
}

// embedded returns each IPv4 address that a translator or tunnel could read out of an IPv6 address. A network
// chooses its own NAT64 prefix, so the places count whatever comes before them.
func embedded(address netip.Addr) []netip.Addr {
	if !address.Is6() {
		return nil
	}
	b := address.As16()
	var found []netip.Addr
	for _, four := range [][4]byte{
		{b[2], b[3], b[4], b[5]},         // 6to4
		{b[4], b[5], b[6], b[7]},         // NAT64 behind 32 bits (RFC 6052)
		{b[5], b[6], b[7], b[9]},         // 40
		{b[6], b[7], b[9], b[10]},        // 48
		{b[7], b[9], b[10], b[11]},       // 56
		{b[9], b[10], b[11], b[12]},      // 64
		{b[12], b[13], b[14], b[15]},     // 96, also ISATAP and IPv4-compatible
		{^b[12], ^b[13], ^b[14], ^b[15]}, // Teredo
	} {
		found = append(found, netip.AddrFrom4(four))
	}
	return found
}
