package format

import (
	"errors"
	"fmt"
)

// Every fault of a file is one of these, or a *LimitError. The messages are fit to show to users.
var (
	// ErrUnknown means that the content is no format that we recognise.
	ErrUnknown = errors.New("unknown format")
	// ErrUnsupported means a format that we recognise and do not read.
	ErrUnsupported = errors.New("unsupported format")
	// ErrBroken means that the file is damaged, cut short or ambiguous.
	ErrBroken = errors.New("unreadable file")
)

// LimitError reports a file that is larger than Options allow.
type LimitError struct {
	// Limit is "points", "faces" or "header".
	Limit string
	Max   int
}

func (e *LimitError) Error() string {
	if e.Limit == "header" {
		return fmt.Sprintf("the file's header is longer than %d bytes", e.Max)
	}
	return fmt.Sprintf("the file has more than %d %s", e.Max, e.Limit)
}

func broken(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrBroken, fmt.Sprintf(format, args...))
}

func truncated(format string, args ...any) error {
	return broken("it is truncated: %s; copy or export it again", fmt.Sprintf(format, args...))
}

// tooFew reports a file that ends before the records that it declares.
func tooFew(what string, declared, found int) error {
	return truncated("it declares %d %s records and holds at most %d", declared, quote(what), found)
}

func unsupported(name, cure string) error {
	return fmt.Errorf("%w: this is %s; %s", ErrUnsupported, name, cure)
}

// quote makes a piece of the file short and printable.
func quote[T string | []byte](text T) string {
	const most = 40
	if len(text) > most {
		return fmt.Sprintf("%q...", text[:most])
	}
	return fmt.Sprintf("%q", text)
}
