// Package api is what a service of the sandbox is written against.
//
// A handler is typed with the SDK's own structs:
//
//	func Service() api.Service {
//		return api.Service{
//			Name: "iam", Schema: schemas.AWSIdentityManagementV20100508, Protocol: api.Query, Invalid: "ValidationError",
//			Ops: []api.Operation{
//				api.Op(createRole, "RoleName! AssumeRolePolicyDocument! Path Tags"),
//			},
//		}
//	}
//
//	func createRole(c *api.Call, in *iam.CreateRoleInput) (*iam.CreateRoleOutput, error)
//
// Handlers run one at a time, each in a transaction: one that fails or panics changes nothing.
// Any of them may write, a read too.
package api

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/aws/smithy-go"

	"plumb/internal/sandbox/shape"
)

// Protocol is the family of wire formats that a service speaks.
type Protocol int

// The protocols.
const (
	JSON     Protocol = iota // awsJson 1.0 and 1.1, and rpcv2Cbor
	Query                    // awsQuery
	EC2Query                 // ec2Query
	RestXML                  // restXml
)

// Service is one AWS API.
type Service struct {
	Name     string // the IAM prefix, such as "ecs" or "elasticloadbalancing"
	Signing  string // the signing name, if it is another
	Schema   *smithy.ServiceSchema
	Protocol Protocol
	Invalid  string // the error code for a bad parameter
	Missing  string // the error code for a missing parameter, if it is another
	BadToken string // the error code for a bad page token, if it is another
	Ops      []Operation

	// Bindings are the schemas of a RestXML service's operations, which tell their methods and paths.
	Bindings []*smithy.Schema

	// Seed, if set, makes what an account starts with. It runs once for each region, before the first call there.
	Seed func(*Call)
}

// Operation is one call of a service. Op makes it.
type Operation struct {
	Name    string
	members string
	input   func() smithy.Serializable
	like    func() smithy.Serializable
	handle  func(*Call, smithy.Serializable) (smithy.Serializable, error)
}

type shapePointer[T any] interface {
	*T
	smithy.Serializable
}

// Op declares an operation, named after its input type.
//
// members lists, separated by spaces, the input's fields that the handler implements; "!" after one makes it
// required. A request with any other is refused, so that nothing is silently dropped. "*" stands for all the
// rest, for a handler that keeps its whole input; "-Field" then refuses one. Enums are checked at every depth.
// A nil output is an empty one.
func Op[In, Out any, I shapePointer[In], O shapePointer[Out]](handle func(*Call, I) (O, error), members string) Operation {
	return Operation{
		Name:    strings.TrimSuffix(reflect.TypeFor[In]().Name(), "Input"),
		members: members,
		input:   func() smithy.Serializable { return I(new(In)) },
		like:    func() smithy.Serializable { return nil },
		handle: func(c *Call, in smithy.Serializable) (smithy.Serializable, error) {
			out, err := handle(c, in.(I))
			if out == nil {
				out = new(Out)
			}
			return out, err
		},
	}
}

// Like lets an operation have unions among its input's own members, which the structure T has too.
func Like[T any, P shapePointer[T]](o Operation) Operation {
	o.like = func() smithy.Serializable { return P(new(T)) }
	return o
}

// Input returns the schema of the operation's input, which is nil if it has none.
func (o Operation) Input() *smithy.Schema {
	_, schema := shape.Tree(o.input())
	return schema
}

// Reads reports whether the operation only looks.
func (o Operation) Reads() bool {
	return slices.ContainsFunc([]string{"Describe", "Get", "List"}, func(verb string) bool { return strings.HasPrefix(o.Name, verb) })
}

// Check fails if the declaration names a member that the input lacks.
func (o Operation) Check() error {
	for _, word := range strings.Fields(o.members) {
		if name := strings.Trim(word, "-!"); name != "*" && !shape.Field(reflect.ValueOf(o.input()).Elem(), name).IsValid() {
			return fmt.Errorf("%s has no member %s", o.Name, name)
		}
	}
	return nil
}

// run checks the request against the declaration and hands it to the handler.
func (o Operation) run(c *Call) (smithy.Serializable, error) {
	declared := strings.Fields(o.members)
	lists := func(word string) bool {
		return slices.ContainsFunc(declared, func(d string) bool { return strings.EqualFold(d, word) })
	}
	for _, word := range declared {
		if name, required := strings.CutSuffix(word, "!"); required && !c.Given(name) {
			return nil, c.Missing(name)
		}
	}
	for _, path := range c.request.Members {
		if !strings.Contains(path, ".") && !lists(path) && !lists(path+"!") && (!lists("*") || lists("-"+path)) {
			return nil, Unsupported("%s of %s", path, o.Name)
		}
	}
	in := o.input()
	err := shape.FillLike(in, o.like(), c.request.Input)
	if err == nil {
		err = shape.CheckEnums(in)
	}
	if err != nil {
		return nil, c.Invalid("%v", err)
	}
	return o.handle(c, in)
}
