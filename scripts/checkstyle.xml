<!-- A Maven project whose one job is to run Checkstyle, with Google's rules, on all Java files. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>skep</groupId>
  <artifactId>checkstyle</artifactId>
  <version>1</version>
  <build>
    <directory>../build/checkstyle</directory>
    <plugins>
      <plugin>
        <artifactId>maven-checkstyle-plugin</artifactId>
        <version>3.6.0</version>
        <configuration>
          <configLocation>google_checks.xml</configLocation>
          <violationSeverity>warning</violationSeverity>
          <inputEncoding>UTF-8</inputEncoding>
          <sourceDirectories>
            <sourceDirectory>../examples</sourceDirectory>
            <sourceDirectory>../java</sourceDirectory>
            <sourceDirectory>../src</sourceDirectory>
            <sourceDirectory>../tests</sourceDirectory>
          </sourceDirectories>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
