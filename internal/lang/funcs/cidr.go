package funcs

import (
	"fmt"
	"math/big"
	"net"
	"regexp"
	"strings"
	"sync"

	"github.com/apparentlymart/go-cidr/cidr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/gocty"
)

// The peers read leading zeros in an address as decimal, where Go refuses them.
var leadingZeros = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b0+([[:xdigit:]])`) })

func parseNetwork(arg int, s string) (*net.IPNet, error) {
	_, network, err := net.ParseCIDR(s)
	if err != nil {
		_, network, err = net.ParseCIDR(leadingZeros().ReplaceAllString(s, "$1"))
	}
	if err != nil {
		return nil, blame(arg, fmt.Errorf(`%q is not a network in CIDR notation, such as "10.0.0.0/16"`, s))
	}
	return network, nil
}

const mustBeWhole = "it must be a whole number"

func wholeNumber(arg int, v cty.Value) (*big.Int, error) {
	n := v.AsBigFloat()
	if !n.IsInt() {
		return nil, refusal{arg, mustBeWhole}
	}
	whole, _ := n.Int(nil)
	return whole, nil
}

var cidrHostFunc = strict(cty.String, func(args []cty.Value) (cty.Value, error) {
	network, err := parseNetwork(0, args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	number, err := wholeNumber(1, args[1])
	if err != nil {
		return cty.NilVal, err
	}
	host, err := cidr.HostBig(network, number)
	return cty.StringVal(host.String()), blame(1, err)
}, param("prefix", cty.String), param("hostnum", cty.Number))

func cidrNetmask(prefix string) (string, error) {
	network, err := parseNetwork(0, prefix)
	if err != nil {
		return "", err
	}
	if network.IP.To4() == nil {
		return "", refusal{0, "only an IPv4 network has a netmask"}
	}
	return net.IP(network.Mask).String(), nil
}

var cidrSubnetFunc = strict(cty.String, func(args []cty.Value) (cty.Value, error) {
	network, err := parseNetwork(0, args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	var newBits int
	if gocty.FromCtyValue(args[1], &newBits) != nil {
		return refuse(1, mustBeWhole)
	}
	number, err := wholeNumber(2, args[2])
	if err != nil {
		return cty.NilVal, err
	}
	subnet, err := cidr.SubnetBig(network, newBits, number)
	return cty.StringVal(subnet.String()), err
}, param("prefix", cty.String), param("newbits", cty.Number), param("netnum", cty.Number))

var cidrSubnetsFunc = variadic(cty.List(cty.String), func(args []cty.Value) (cty.Value, error) {
	network, err := parseNetwork(0, args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	ones, bits := network.Mask.Size()
	if len(args) > 1 && (network.IP.IsUnspecified() || bits > 32 && network.IP.To4() != nil) {
		return refuse(0, "a network at address zero, or of IPv4 mapped into IPv6, can be divided only by cidrsubnet")
	}
	var subnets []cty.Value
	var last *net.IPNet
	for i := 1; i < len(args); i++ {
		var newBits int
		if gocty.FromCtyValue(args[i], &newBits) != nil || newBits < 1 || newBits > min(32, bits-ones) {
			return refuse(i, "it must be a whole number from 1 to 32, and no more than the bits that the prefix leaves")
		}
		mask := net.CIDRMask(ones+newBits, bits)
		next, wrapped := &net.IPNet{IP: network.IP, Mask: mask}, false
		if last != nil {
			next, wrapped = cidr.NextSubnet(last, ones+newBits)
		}
		if wrapped || !network.Contains(next.IP) {
			return refuse(i, "the network has no room left for a subnet of this size")
		}
		subnets, last = append(subnets, cty.StringVal(next.String())), next
	}
	return listOf(cty.String, subnets), nil
}, param("prefix", cty.String), param("newbits", cty.Number))

var cidrContainsFunc = strict(cty.Bool, func(args []cty.Value) (cty.Value, error) {
	network, err := parseNetwork(0, args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	first, last, err := addressRange(args[1].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	if (network.IP.To4() == nil) != (first.To4() == nil) {
		return refuse(1, "both arguments must be IPv4, or both IPv6")
	}
	return cty.BoolVal(network.Contains(first) && network.Contains(last)), nil
}, param("containing_prefix", cty.String), param("contained_ip_or_prefix", cty.String))

// addressRange returns the ends of a network, or an address twice.
func addressRange(s string) (first, last net.IP, err error) {
	if !strings.Contains(s, "/") {
		if ip := net.ParseIP(leadingZeros().ReplaceAllString(s, "$1")); ip != nil {
			return ip, ip, nil
		}
	}
	network, err := parseNetwork(1, s)
	if err != nil {
		return nil, nil, err
	}
	first, last = cidr.AddressRange(network)
	return first, last, nil
}
