// Package diff compares two values of an object and gives a tree that every
// human-readable format prints. The tree holds no sensitive value unless asked.
package diff

// Action is what happens to one part of a value.
type Action uint8

// The actions.
const (
	Keep Action = iota
	Add
	Change
	Remove
)

// Kind is the shape of a node.
type Kind uint8

// The kinds.
const (
	// Scalar has the literals Before and After, and no children.
	Scalar Kind = iota
	// Text is a string of several lines. Each child is a Line.
	Text
	// Line has its raw text in After.
	Line
	// JSON is a string that holds a document, which is its only child.
	JSON
	// Unknown is known after apply. Its child, if any, is the old value.
	Unknown
	// Retyped has two children: the old value, and a new one of another shape.
	Retyped
	Sensitive
	WriteOnly
	Object
	Map
	List
	Set
	// Block has attributes as children, followed by nested blocks.
	Block
)

// Sensitivity is how the sensitivity of a value changes.
type Sensitivity uint8

// The changes of sensitivity.
const (
	SameSensitivity Sensitivity = iota
	BecomesSensitive
	StopsBeingSensitive
)

// Node is the difference at one place in a value.
type Node struct {
	// Name is the attribute, block type or map key, and Label a block's map key.
	Name, Label   string
	Before, After string
	Children      []Node
	Kind          Kind
	Action        Action
	Sensitivity   Sensitivity
	// Forces is set where the difference makes the provider replace the object.
	Forces bool
	// IsBlock tells a nested block from an attribute, whatever its Kind.
	IsBlock bool
	// Nested is set for the parts of a nested attribute, which have a schema.
	Nested bool
	// Same is set where only sensitivity or white space differs.
	Same bool
}

// Options steer a comparison.
type Options struct {
	// Replace lists the paths that force replacement.
	Replace Paths
	// Only limits the differences to those at, above or below these paths,
	// unless it is empty.
	Only          Paths
	ShowSensitive bool
}
