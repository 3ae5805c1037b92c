package script

import "strings"

// reducers are the methods that pandas may be asked to call by name.
const reducers = `sum mean median min max count size std var sem first last nunique unique prod any all
	idxmin idxmax cumsum cummax cummin rank abs describe`

// dispatches is agg, apply and transform, which call the method that a string
// names: df.apply("to_csv", ...) writes a file.
func dispatches(c *call) value {
	if c.spread {
		return c.refuseArguments()
	}
	if c.find(0, "func") != nil {
		c.checkReducer(c.take(0, "func", nil), 2)
		return dataValue
	}
	for _, arg := range c.args {
		c.each(arg.value, func(x atom) value {
			if x.is(tuple) && x.box.ordered() && len(x.box.slots) == 2 {
				c.checkReducer(x.box.slots[1].value, 0)
			} else {
				c.checkReducer(value{x}, 0)
			}
			return nil
		})
	}
	return dataValue
}

func (c *call) checkReducer(v value, depth int) {
	c.each(v, func(x atom) value {
		switch {
		case x.sort == text && among(x.text, reducers):
		case x.is(function) || x.sort == named && x.rule.free:
			c.escape(value{x})
		case x.sort == boxed && x.box.shape != class && depth > 0:
			c.checkReducer(x.box.items.value, depth-1)
		default:
			c.refuse("has " + c.name + " call a method that is chosen by name")
		}
		return nil
	})
}

func pivots(c *call) value {
	c.checkReducer(c.take(-1, "aggfunc", nil), 2)
	return dataValue
}

// exports is for methods that return text, or write it if given a path.
func exports(c *call) value {
	if file := c.peek(0, "path_or_buf", nil); c.find(0, "path_or_buf") != nil {
		c.touch(writes, c.rewrite(file, tablePath))
	}
	return dataValue
}

func setsOption(c *call) value {
	if name, _ := c.peek(0, "", nil).exact(); !among(strings.TrimPrefix(name, "display."), "max_rows max_columns max_colwidth width precision") {
		return c.refuseArguments()
	}
	return dataValue
}

func readsQuery(c *call) value {
	c.checkSQL(c.peek(0, "sql", dataValue))
	if !c.peek(1, "con", nil).names("sqlite3.connect()") {
		return c.refuse("queries a database that may be on another machine")
	}
	return dataValue
}

func (k *pyKnowledge) addFrames() {
	t := k.table
	t.free("numpy", `array asarray arange linspace logspace zeros ones full eye identity zeros_like ones_like diag meshgrid
		sum prod mean median average std var min max amin amax argmin argmax argsort sort unique percentile quantile ptp
		nansum nanmean nanmedian nanstd nanmin nanmax nanpercentile cumsum cumprod diff gradient histogram bincount corrcoef cov
		abs sqrt square exp log log2 log10 log1p sin cos tan arcsin arccos arctan arctan2 sinh cosh tanh hypot power sign
		floor ceil round clip maximum minimum mod radians degrees deg2rad rad2deg dot matmul cross outer inner trace transpose
		reshape ravel squeeze expand_dims concatenate stack vstack hstack column_stack split tile repeat roll flip append
		where nonzero count_nonzero any all isnan isinf isfinite isclose allclose array_equal isin searchsorted interp polyfit
		polyval convolve pi e inf nan newaxis int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 bool_ finfo iinfo`)
	t.free("numpy.linalg", "norm solve inv pinv det eig eigh eigvals svd qr lstsq cholesky matrix_rank matrix_power LinAlgError")
	t.free("numpy.random", "seed rand randn randint random normal uniform choice shuffle permutation default_rng")
	t.free("numpy.fft", "fft ifft rfft irfft fftfreq")
	t.edit("numpy", "ndarray", func(*rule) {})
	t.on("numpy", "load", limited(1, "file", parses("file", dataValue)))
	t.on("numpy", "loadtxt genfromtxt", limited(1, "delimiter skiprows skip_header usecols dtype names", readsTable))

	t.free("pandas", `Timestamp Timedelta Categorical NA NaT concat merge to_datetime to_numeric to_timedelta date_range
		isna isnull notna notnull cut qcut unique get_dummies json_normalize melt`)
	t.on("pandas", "DataFrame Series", pure)
	t.on("pandas", "crosstab", limited(2, "normalize margins", pure))
	t.on("pandas", "set_option", limited(2, "", setsOption))
	t.on("pandas", "read_sql read_sql_query", limited(2, "sql con params parse_dates index_col", readsQuery))
	t.on("pandas", "read_csv read_table read_json read_excel read_parquet", limited(1, `sep delimiter header names index_col usecols
		dtype nrows skiprows parse_dates encoding encoding_errors low_memory na_values keep_default_na thousands decimal comment
		on_bad_lines chunksize lines orient sheet_name columns dayfirst`, readsTable))

	k.method("agg aggregate apply transform", dispatches)
	k.method("pivot_table", limited(0, "values index columns aggfunc fill_value margins", pivots))
	k.method("to_csv to_json", limited(1, "path_or_buf index header sep columns orient indent lines force_ascii encoding date_format", exports))
	k.method("to_string to_markdown", limited(0, "index header columns max_rows max_cols max_colwidth na_rep", pure))
	k.method("info", limited(0, "verbose memory_usage show_counts", pure))
}

// pyWideAttributes are harmless on the objects of numpy, pandas and requests.
const pyWideAttributes = `shape ndim dtype dtypes columns T astype reshape ravel flatten transpose squeeze tolist to_list item
	sum prod mean median std var sem quantile cumsum cumprod cummax cummin argmin argmax argsort idxmin idxmax any all abs round
	clip dot nonzero nbytes head tail describe sample loc iloc at iat isna isnull notna notnull dropna fillna ffill bfill
	drop drop_duplicates duplicated unique nunique value_counts sort_values sort_index reset_index set_index groupby size
	first last nlargest nsmallest merge assign isin between where mask diff pct_change shift rank corr cov mode rolling
	resample unstack stack melt pivot explode iterrows itertuples to_dict to_numpy to_frame to_period select_dtypes
	memory_usage empty str dt contains len extract map filter div mul eq ne gt lt ge le day_name dayofweek quarter
	integers normal standard_normal permutation eps
	status status_code reason ok json headers content url raise_for_status elapsed getcode`

// tablePath reads a path as pandas does, which also takes URLs and expands "~".
func tablePath(s string) value {
	if strings.Contains(s, ":") {
		return dataValue
	}
	return expandHome(s)
}

func readsTable(c *call) value {
	file := c.peek(0, "", dataValue)
	if !file.names("a file()") {
		file = c.rewrite(file, tablePath)
		if !file.only(text) {
			c.refuse("reads a table from what may be a URL")
		}
	}
	c.readFile(file)
	return dataValue
}
