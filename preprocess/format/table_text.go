package format

// textRoom is the most records that text can hold: each value takes a digit and a space.
func (t *table) textRoom(text []byte) int {
	values := 0
	for i := range t.fields {
		values += t.fields[i].repeat
	}
	return (len(text) + 1) / (2 * max(1, values))
}

// textRecords reads records that each start a line. One may wrap onto more lines if it ends with the last of them.
type textRecords struct {
	*scanner
	wrappedAt int // where the current record first left its line, or 0
}

// advance moves to the next value, on this line or a later one.
func (r *textRecords) advance() {
	if r.atLineEnd() {
		if r.wrappedAt == 0 {
			r.wrappedAt = r.pos
		}
		r.skipSpace()
	}
}

func (r *textRecords) value() (float64, error) {
	r.advance()
	return r.number()
}

// readText reads the table at the scanner. Values after a record's last field are ignored.
func (d *decoder) readText(t *table, s *scanner) error {
	r := textRecords{scanner: s}
	for row := 0; row < t.rows && len(t.fields) > 0; row++ {
		if !s.skipComments() {
			return tooFew(t.name, t.rows, row)
		}
		r.wrappedAt = 0
		for i := range t.fields {
			f := &t.fields[i]
			if f.role == roleNone && f.isList() && i == len(t.fields)-1 && s.atLineEnd() {
				break // some exporters declare a last list and never write it
			}
			if err := d.readTextField(f, row, &r); err != nil {
				return err
			}
		}
		if r.wrappedAt > 0 && !s.atLineEnd() {
			s.pos = r.wrappedAt
			return s.missing()
		}
		s.restOfLine()
		if err := d.step(); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) readTextField(f *field, row int, r *textRecords) (err error) {
	if f.role <= roleLabel {
		value, err := r.value()
		d.store(row, f.role, value)
		return err
	}
	n := f.repeat
	if f.isList() {
		r.advance()
		if n, err = r.count(); err != nil {
			return err
		}
	}
	if f.role != roleNone {
		return d.storeList(f.role, n, r.value)
	}
	for range n {
		if r.advance(); len(r.word()) == 0 {
			return r.missing()
		}
	}
	return nil
}
