package res

import (
	"errors"
	"fmt"
	"strings"

	"github.com/aws/smithy-go"
)

// Conceal withholds the message of a refusal if it quotes a secret that the call carried.
func Conceal(err error, secret string) error {
	if api, ok := errors.AsType[smithy.APIError](err); ok && secret != "" && strings.Contains(api.ErrorMessage(), secret) {
		return concealed{err, api.ErrorCode()}
	}
	return err
}

type concealed struct {
	cause error
	code  string
}

func (c concealed) Unwrap() error { return c.cause }

func (c concealed) Error() string {
	return fmt.Sprintf("AWS refused the value with %s. Its message is withheld, since it holds the value", c.code)
}
