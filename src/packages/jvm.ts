/** A class in Maven's and Gradle's layout: the folder of its module, which is empty or ends in a slash, and its name. */
export const JVM_SOURCE = /^(.*?)src\/\w+\/(?:java|kotlin)\/(.*)\.(?:java|kt)$/;

export const jvmModuleOf = (path: string): string | undefined => JVM_SOURCE.exec(path)?.[1];
