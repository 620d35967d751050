package api

import (
	"cmp"
	"fmt"
	"net/http"
	"reflect"
	"strings"

	"github.com/aws/smithy-go"
)

// Error is a failure that the service's model has no shape for, as are all of EC2's.
type Error struct {
	Status  int
	Code    string
	Message string
}

func (e *Error) Error() string { return e.Code + ": " + e.Message }

// Errorf returns an error with status 400.
func Errorf(code, format string, args ...any) error {
	return &Error{http.StatusBadRequest, code, fmt.Sprintf(format, args...)}
}

// Fail returns one of the SDK's errors, which gives its code and status:
//
//	api.Fail[types.NoSuchEntityException]("The role with name %s cannot be found.", name)
//
// A handler may also return such an error itself, to set its other members.
func Fail[E any, P interface {
	*E
	smithy.APIError
}](format string, args ...any) error {
	err, message := P(new(E)), fmt.Sprintf(format, args...)
	reflect.ValueOf(err).Elem().FieldByName("Message").Set(reflect.ValueOf(&message))
	return err
}

// Unsupported refuses what AWS would accept and the sandbox does not implement.
func Unsupported(format string, args ...any) error {
	return Errorf("NotImplementedInSandbox", "The sandbox does not implement "+format+".", args...)
}

// Invalid returns the service's error for a bad parameter.
func (c *Call) Invalid(format string, args ...any) error {
	return Errorf(c.request.Service.Invalid, format, args...)
}

// Missing returns the service's error for a required member that is absent.
func (c *Call) Missing(member string) error {
	return Errorf(cmp.Or(c.request.Service.Missing, c.request.Service.Invalid), "The request must contain the parameter %s.", member)
}

// Within fails if a number is given and lies outside its range.
func Within[N int32 | int64 | float64](c *Call, member string, n *N, least, most N) error {
	if n != nil && (*n < least || *n > most) {
		return c.Invalid("%s must be between %v and %v.", member, least, most)
	}
	return nil
}

// Text fails if a string is given and its length, in characters, lies outside its range. Unless also is "*",
// it may only hold ASCII letters and digits and the characters in also.
func (c *Call) Text(member string, s *string, least, most int, also string) error {
	if s == nil {
		return nil
	}
	if n := len([]rune(*s)); n < least || n > most {
		return c.Invalid("%s must have between %d and %d characters.", member, least, most)
	}
	other := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune(also, r)
	}
	if also != "*" && strings.ContainsFunc(*s, other) {
		return c.Invalid("%s may only contain letters, digits and these characters: %s", member, also)
	}
	return nil
}
