// Prints the seconds that JRip takes to learn from each ARFF file named, with the JVM warm.

import weka.classifiers.rules.JRip;
import weka.core.Instances;
import weka.core.converters.ConverterUtils.DataSource;

public class TimeJRip {
    public static void main(String[] paths) throws Exception {
        for (String path : paths) {
            Instances rows = DataSource.read(path);
            rows.setClassIndex(rows.numAttributes() - 1);
            double best = Double.MAX_VALUE, spent = 0;
            while (spent < 1.5) {
                long start = System.nanoTime();
                new JRip().buildClassifier(rows);
                double seconds = (System.nanoTime() - start) / 1e9;
                best = Math.min(best, seconds);
                spent += seconds;
            }
            System.out.println(best);
        }
    }
}
