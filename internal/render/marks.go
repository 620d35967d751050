package render

import (
	"bytes"
	"strings"
)

// Marks say what each line of a diff is. Its text cannot: a line of a value may
// begin with a sign, or end like a note.
type Marks struct {
	// Signs has a byte for each line: +, - or ~, # for a count of what is hidden, or a space.
	Signs string
	// Forces lists the lines, from 0, that end with the note about replacement.
	Forces []int
}

const markForces = '!'

type lineMark struct {
	offset int
	kind   byte
}

func (p *printer) mark(kind byte) {
	if p.marking {
		p.marks = append(p.marks, lineMark{len(p.buf), kind})
	}
}

func (p *printer) sign(style Style, sign string) {
	p.mark(sign[0])
	p.styled(style, sign)
}

// takeDiff empties the printer of whole lines and their marks.
func (p *printer) takeDiff() (string, Marks) {
	text := p.take()
	signs := bytes.Repeat([]byte{' '}, strings.Count(text, "\n"))
	var forces []int
	line, counted := 0, 0
	for _, m := range p.marks {
		line, counted = line+strings.Count(text[counted:m.offset], "\n"), m.offset
		if m.kind == markForces {
			forces = append(forces, line)
		} else {
			signs[line] = m.kind
		}
	}
	p.marks = p.marks[:0]
	return text, Marks{string(signs), forces}
}
