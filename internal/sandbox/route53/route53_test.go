package route53_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	r53 "github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"plumb/internal/sandbox/sandboxtest"
)

type zone struct {
	*r53.Client
	t  *testing.T
	id *string
}

func newZone(t *testing.T) zone {
	_, cfg := sandboxtest.Open(t)
	c := r53.NewFromConfig(cfg)
	return zone{c, t, sandboxtest.Must(c.CreateHostedZone(t.Context(), &r53.CreateHostedZoneInput{Name: new("Example.com"), CallerReference: new("r")})).HostedZone.Id}
}

// change reads "ACTION name TYPE value value…".
func change(words string, amend ...func(*types.ResourceRecordSet)) types.Change {
	w := strings.Fields(words)
	s := &types.ResourceRecordSet{Name: &w[1], Type: types.RRType(w[2]), TTL: aws.Int64(60)}
	for _, value := range w[3:] {
		s.ResourceRecords = append(s.ResourceRecords, types.ResourceRecord{Value: &value})
	}
	for _, f := range amend {
		f(s)
	}
	return types.Change{Action: types.ChangeAction(w[0]), ResourceRecordSet: s}
}

func weighted(identifier string) func(*types.ResourceRecordSet) {
	return func(s *types.ResourceRecordSet) { s.SetIdentifier, s.Weight = &identifier, aws.Int64(1) }
}

func (z zone) send(changes ...types.Change) string {
	return sandboxtest.Code(z.ChangeResourceRecordSets(z.t.Context(), &r53.ChangeResourceRecordSetsInput{HostedZoneId: z.id, ChangeBatch: &types.ChangeBatch{Changes: changes}}))
}

func (z zone) list(from *string) string {
	var all []string
	in := &r53.ListResourceRecordSetsInput{HostedZoneId: z.id, StartRecordName: from, MaxItems: aws.Int32(1)}
	for pages := r53.NewListResourceRecordSetsPaginator(z, in); pages.HasMorePages(); {
		for _, s := range sandboxtest.Must(pages.NextPage(z.t.Context())).ResourceRecordSets {
			all = append(all, strings.TrimSuffix(*s.Name, "example.com.")+string(s.Type)+aws.ToString(s.SetIdentifier))
		}
	}
	return strings.Join(all, " ")
}

func TestListingIsInTheDocumentedOrder(t *testing.T) {
	z, want := newZone(t), sandboxtest.Want(t)
	want(z.send(change("CREATE B.example.com. A 192.0.2.1", weighted("2")), change("CREATE b.example.com A 192.0.2.1", weighted("1")),
		change("CREATE *.a.example.com A 192.0.2.1"), change(`CREATE \141.example.com TXT "a"`), change("CREATE a-b.example.com A 192.0.2.1")), "")
	want(z.list(nil), `NS SOA a-b.A a.TXT \052.a.A b.A1 b.A2`)
	want(z.list(new("aa.example.com")), "b.A1 b.A2")
}

func TestARefusedBatchChangesNothing(t *testing.T) {
	z, want := newZone(t), sandboxtest.Want(t)
	want(z.send(change("CREATE a.example.com A 192.0.2.1 192.0.2.2")), "")
	values := func(n int, format string) (text string) {
		for i := range n {
			text += " " + fmt.Sprintf(format, i)
		}
		return text
	}
	for name, c := range map[string]struct {
		code    string
		changes []types.Change
	}{
		"exists":          {"InvalidChangeBatch", []types.Change{change("CREATE A.example.com A 192.0.2.1")}},
		"other values":    {"InvalidChangeBatch", []types.Change{change("DELETE a.example.com A 192.0.2.1")}},
		"missing":         {"InvalidChangeBatch", []types.Change{change("DELETE b.example.com A 192.0.2.1")}},
		"outside":         {"InvalidChangeBatch", []types.Change{change("CREATE myexample.com A 192.0.2.1")}},
		"beside a CNAME":  {"InvalidChangeBatch", []types.Change{change("CREATE a.example.com CNAME example.net")}},
		"other policy":    {"InvalidChangeBatch", []types.Change{change("CREATE a.example.com A 192.0.2.1", weighted("1"))}},
		"unquoted text":   {"InvalidChangeBatch", []types.Change{change("CREATE b.example.com TXT a")}},
		"long text":       {"InvalidChangeBatch", []types.Change{change("CREATE b.example.com TXT" + values(1, `"%0256d"`))}},
		"many characters": {"InvalidChangeBatch", []types.Change{change("UPSERT b.example.com TXT" + values(80, `"%0200d"`))}},
		"many values": {"InvalidChangeBatch", []types.Change{
			change("UPSERT b.example.com AAAA" + values(250, "1::%d")), change("UPSERT c.example.com AAAA" + values(250, "1::%d")),
		}},
		"no values": {"InvalidInput", []types.Change{change("CREATE b.example.com A")}},
	} {
		want(name+" "+z.send(append(c.changes, change("CREATE good.example.com A 192.0.2.1"))...), name+" "+c.code)
		want(z.list(nil), "NS SOA a.A")
	}
	want(sandboxtest.Code(z.DeleteHostedZone(t.Context(), &r53.DeleteHostedZoneInput{Id: z.id})), "HostedZoneNotEmpty")
	want(z.send(change("DELETE a.example.com A 192.0.2.2 192.0.2.1"), change("CREATE a.example.com CNAME example.net")), "")
}

func TestZones(t *testing.T) {
	z, want, ctx := newZone(t), sandboxtest.Want(t), t.Context()
	create := func(name, reference string, vpc *types.VPC) string {
		return sandboxtest.Code(z.CreateHostedZone(ctx, &r53.CreateHostedZoneInput{Name: &name, CallerReference: &reference, VPC: vpc}))
	}
	want(create("example.org", "r", nil), "HostedZoneAlreadyExists")
	want(create("com", "s", nil), "InvalidDomainName")
	want(create("internal", "s", &types.VPC{VPCId: new("vpc-1"), VPCRegion: "us-east-1"}), "InvalidVPCId")
	want(create("example.com", "s", nil)+create("a.net", "t", nil), "")
	page := sandboxtest.Must(z.ListHostedZonesByName(ctx, &r53.ListHostedZonesByNameInput{MaxItems: aws.Int32(2)}))
	want(*page.HostedZones[1].Name+" "+*page.NextDNSName, "example.com. a.net.")
	set := sandboxtest.Must(z.CreateReusableDelegationSet(ctx, &r53.CreateReusableDelegationSetInput{CallerReference: new("set")})).DelegationSet.Id
	for _, c := range [][2]string{{"b.c.net", ""}, {"a.b.c.net", "ConflictingDomainExists"}, {"c.net", "ConflictingDomainExists"}, {"ab.c.net", ""}} {
		want(sandboxtest.Code(z.CreateHostedZone(ctx, &r53.CreateHostedZoneInput{Name: &c[0], CallerReference: &c[0], DelegationSetId: set})), c[1])
	}
	want(sandboxtest.Code(z.GetChange(ctx, &r53.GetChangeInput{Id: new("C1")})), "NoSuchChange")
	want(sandboxtest.Code(z.ListHealthChecks(ctx, &r53.ListHealthChecksInput{})), "NotImplementedInSandbox")
}
