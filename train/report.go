package train

func (t *trainer) report(string, []*Result) error { return nil }
