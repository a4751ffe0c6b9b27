import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.Predicate;

/** The shortest decimal that reads back as the same float or double. Java 17's toString sometimes has a digit more. */
final class FloatText {
    // At a power of two the gap below is half the gap above, so the nearest decimal may miss while the other one hits.
    private static final List<RoundingMode> NEAREST_FIRST =
        List.of(RoundingMode.HALF_EVEN, RoundingMode.UP, RoundingMode.DOWN);

    static String of(float value) {
        return format(value, Float.toString(value), text -> Float.parseFloat(text) == value);
    }

    static String of(double value) {
        return format(value, Double.toString(value), text -> Double.parseDouble(text) == value);
    }

    private static String format(double value, String javaText, Predicate<String> readsBack) {
        if (value == 0 || !Double.isFinite(value)) {
            return javaText;
        }
        BigDecimal exact = new BigDecimal(value);
        BigDecimal shortest = new BigDecimal(javaText).stripTrailingZeros();
        for (int digits = shortest.precision(); digits > 0; digits--) {
            BigDecimal candidate = round(exact, digits, readsBack);
            if (candidate == null) {
                break;
            }
            shortest = candidate;
        }
        return layOut(shortest.stripTrailingZeros());
    }

    private static BigDecimal round(BigDecimal exact, int digits, Predicate<String> readsBack) {
        for (RoundingMode mode : NEAREST_FIRST) {
            BigDecimal rounded = exact.round(new MathContext(digits, mode));
            if (readsBack.test(rounded.toString())) {
                return rounded;
            }
        }
        return null;
    }

    private static String layOut(BigDecimal number) {
        int exponent = number.precision() - number.scale() - 1;
        if (exponent >= -4 && exponent < 16) {
            return number.toPlainString() + (number.scale() > 0 ? "" : ".0");
        }
        return number.scaleByPowerOfTen(-exponent).toPlainString() + (exponent < 0 ? "e-" : "e+")
            + (Math.abs(exponent) < 10 ? "0" : "") + Math.abs(exponent);
    }
}
